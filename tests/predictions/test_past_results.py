from django.urls import reverse

from predictions.jobs.property_training import TrainingSet
from predictions.models.properties import Prediction
from specimens.models.jobs import Job
from specimens.models.mixes import MixDesign
from specimens.models.properties import Property
from tests.making import work
from tests.predictions.test_mix_advice import ask
from tests.specimens.importing.bringing import imported


def test_models_learn_from_past_results_and_their_conditions(manager, project, api, web):
    rows = [
        f"M{mix},{300 + 20 * mix},180,{celsius},{store},28,{20 + 2 * mix + celsius / 2}"
        for mix in range(8)
        for celsius, store in [(5, "Air"), (25, "Water")]
    ]
    header = "mix,Cement (kg/m3),Water (kg/m3),Temp (°C),Curing,age,fc (MPa)"
    imported(manager, "history", "\n".join([header, *rows]), project="P1")
    work()
    learned = TrainingSet.of(Property.objects.get(key="compressive_strength"))
    assert (len(set(learned.mixes)), len(set(learned.lineages)), learned.summary["past results"]) == (
        16,
        8,
        16,
    )
    assert not Prediction.objects.exists()

    def predicted(**question):
        [line] = ask(api(manager), "what-ifs", **question)["properties"]
        assert line["outside"] == []
        return line["prediction"]

    cold, warm = MixDesign.objects.filter(name="M4")
    assert 28 < predicted(mix=cold.pk) < 33 < 38 < predicted(mix=warm.pk) < 43
    assert predicted(mix=cold.pk, mix_conditions=warm.conditions) == predicted(mix=warm.pk)
    components = [
        {"material": one.material_id, "amount": one.amount, "basis": one.basis} for one in cold.used
    ]
    assert predicted(components=components) == predicted(mix=cold.pk)

    client, address = web(manager), reverse("admin:what_if")
    shown = {one.html_name: one.value() for one in client.get(address, {"mix": warm.pk}).context["of_mix"]}
    typed = {f"{at}-{key}": value for at, one in enumerate(components) for key, value in one.items()}
    client.post(address, typed | shown)
    recipe = Job.objects.latest("pk").payload["recipe"]
    assert (recipe["Temp (°C) (condition)"], recipe["Curing (condition)"]) == (25, "water")
