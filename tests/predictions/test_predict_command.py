import io

import pandas as pd
import pytest
from django.core.management import CommandError, call_command
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import cross_val_predict

from predictions.science import metrics
from predictions.science.mixes.validation import folds_by_mix, mix_numbers
from tests.predictions.science.mixes.simulated_mixes import simulated
from tests.shared_data import DATA, needs_shared_data

INPUTS, STRENGTH, MIXES = simulated(15)
TRAIN = pd.concat([MIXES, INPUTS, STRENGTH], axis=1)
NEW = "code,cement,rubber,dye,curing,age_days\n007,40.0,10,0.50,wet,28\nb,99,10,,dry,7\n"


@pytest.fixture
def predict(tmp_path):
    def run(train, new=NEW, *options):
        paths = tmp_path / "train.csv", tmp_path / "new.csv"
        for path, table in zip(paths, (train, new), strict=True):
            path.write_text(table if isinstance(table, str) else table.to_csv(index=False), encoding="utf-8")
        out, err = io.StringIO(), io.StringIO()
        call_command(
            "predict", *map(str, paths), "--target", "strength_mpa", *options, stdout=out, stderr=err
        )
        return out.getvalue(), err.getvalue()

    return run


def test_rows_come_back_as_given_with_a_band(predict):
    out, err = predict(TRAIN, NEW, "--group", "mix")
    assert [line.rsplit(",", 3)[0] for line in out.splitlines()] == NEW.splitlines()
    first = pd.read_csv(io.StringIO(out)).iloc[0]
    assert first.lower < first.prediction < first.upper
    assert first.prediction == pytest.approx(13.2, rel=0.15)
    assert "“cement” is empty or outside what was seen in row 3." in err
    assert "No tested mix is much like row 3." in err


def test_a_batch_with_early_results_only_is_estimated_from_them(predict):
    rows = [
        f"M{n},{300 + 10 * n},{age},{share * (30 + n)}"
        for n in range(12)
        for age, share in ((7, 0.7), (28, 1))
    ]
    train = "\n".join(["mix,cement,age_days,strength_mpa", *rows, "weak,355,7,14"])
    out, err = predict(train, "mix,cement,age_days\nweak,355,28\nuntested,325,28\n")
    weak, untested = pd.read_csv(io.StringIO(out)).prediction
    assert 18 < weak < 25
    assert untested == pytest.approx(32.5, abs=3)
    assert "The early results of the same batch were used for row 2." in err


def test_a_refused_row_is_marked_in_the_output_and_a_new_column_is_named(predict):
    rows = [f"M{kg},{kg},180,800,1000,{kg / 9 + kg % 7 / 10}" for kg in range(260, 420, 20)]
    train = "\n".join(["mix,cement,water,sand,gravel,strength_mpa", *rows])
    out, err = predict(train, "cement,water,sand,gravel,granite\n330,180,800,1000,0\n330,180,800,0,1000\n")
    usual, swapped = pd.read_csv(io.StringIO(out), keep_default_na=False).itertuples()
    assert (usual.do_not_rely, "it lacks “gravel”" in swapped.do_not_rely) == ("", True)
    assert 20 < swapped.prediction < 60
    assert "“granite” is not in TRAIN" in err


def test_text_does_not_come_back_as_a_formula(predict):
    new = "code,cement,rubber,dye,curing,age_days,drift\n=A1,40,10,0.5,wet,28,-1\n'=B1,40,10,0.5,wet,7,-2\n"
    rows = [line.split(",") for line in predict(TRAIN, new)[0].splitlines()[1:]]
    assert [(row[0], row[6]) for row in rows] == [("'=A1", "-1"), ("'=B1", "-2")]


def test_a_sheet_as_people_keep_it_gives_the_same_answer(predict):
    kept = TRAIN.iloc[:, ::-1].assign(specimen=[f"S{row}" for row in TRAIN.index], cast="2027-01-04", slump=3)
    kept = pd.concat([kept, kept[:1].assign(strength_mpa=None, specimen="unbroken")])
    out, err = predict(kept.to_csv(index=False, sep=";", decimal=","), NEW, "--ignore", "slump")
    assert out == predict(TRAIN)[0]
    assert "Left out row 32" in err
    assert "Left out column “specimen”" in err


def test_units_are_converted(predict):
    train = TRAIN.rename(columns={"age_days": "Age (d)"})
    days, hours = (
        predict(train, f"cement,rubber,dye,curing,Age ({unit})\n40,10,0.5,wet,{age}\n")[0].split(",")[-3:]
        for unit, age in (("d", 28), ("h", 672))
    )
    assert days == hours


@pytest.mark.parametrize(
    ("train", "new", "message"),
    [
        (TRAIN.drop(columns="strength_mpa"), NEW, "no column “strength_mpa”"),
        (TRAIN[:4], NEW, "at least 3 different mixes"),
        (TRAIN.assign(strength_mpa=None), NEW, "no results"),
        (TRAIN.assign(mix=MIXES.mask(MIXES == "M1")), NEW, "Row 4, column “mix”"),
        (TRAIN[["mix", "strength_mpa"]], NEW, "no column of inputs"),
        (TRAIN, NEW.replace("rubber", "ruber"), "new.csv: There is no column “rubber”"),
        (TRAIN, NEW.replace("99", "lots"), "Row 3, column “cement”"),
        (TRAIN, NEW.replace("code", "lower"), "already has a column “lower”"),
    ],
)
def test_bad_input_names_its_cause(predict, train, new, message):
    with pytest.raises(CommandError, match=message):
        predict(train, new)


@needs_shared_data
def test_real_mixes_that_it_never_saw(predict):
    table = pd.read_csv(DATA / "mixes" / "rubber-concrete.csv")
    X, y, found = table.iloc[:, 1:-1], table.strength_mpa, []
    folds = folds_by_mix(mix_numbers(X, table["mix"]))
    for train, test in folds:
        found.append(pd.read_csv(io.StringIO(predict(table.iloc[train], table.iloc[test])[0])).set_axis(test))
    found = pd.concat(found).sort_index()
    by_forest = cross_val_predict(RandomForestRegressor(random_state=0), X, y, cv=folds)
    assert metrics.rmse(y, found.prediction) < 0.9 * metrics.rmse(y, by_forest)
    assert 0.8 <= y.between(found.lower, found.upper).mean() <= 0.97


def test_two_columns_whose_names_differ_only_in_a_unit_are_both_inputs(predict):
    train = TRAIN.rename(columns={"cement": "SiO2", "rubber": "SiO2 (mol-%)"})
    out, _ = predict(train, NEW.replace("cement,rubber", "SiO2,SiO2 (mol-%)"))
    assert pd.read_csv(io.StringIO(out)).prediction[0] == pytest.approx(13.2, rel=0.15)


@needs_shared_data
def test_a_mortar_among_real_concretes_is_named_and_changes_nothing(predict):
    table = pd.read_csv(DATA / "mixes" / "concrete.csv")
    concretes = table[table["mix"].isin(table["mix"].drop_duplicates().sample(40, random_state=2))]
    mortar = pd.DataFrame([["mortar", 450, 0, 0, 225, 0, 0, 1350, 28, 43]], columns=table.columns)
    new = pd.concat([mortar, table.drop(concretes.index).sample(20, random_state=0)])
    out, err = predict(pd.concat([concretes, mortar]), new)
    assert out == predict(concretes, new)[0]
    assert "Left out 1 mix unlike the others." in err
    assert "Do not rely on row 2. This mix is unlike those learned from: it lacks “coarse_aggregate”." in err
    guess = pd.read_csv(io.StringIO(out)).iloc[0]
    assert 0 < guess.lower < 43 < guess.upper < 150
