// A trial of whether the fonts have these words.
#set document(date: datetime.today())
#json(bytes(sys.inputs.report)).words
