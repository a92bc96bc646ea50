import environ

env = environ.Env()

INSTALLED_APPS = ["labsys", "predictions", "specimens"]
TIME_ZONE = env.str("LABSYS_TIME_ZONE", default="UTC")
CODE_PAGE = env.str("LABSYS_CODE_PAGE", default="cp1252")
