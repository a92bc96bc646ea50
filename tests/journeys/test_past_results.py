"""From an empty lab and a sheet of past results to a what-if."""

from playwright.sync_api import expect

from tests.processes import wait_until

ROWS = [
    f"M{mix},{300 + 20 * mix},180,{180 / (300 + 20 * mix):.2f},{age},{(20 + 3 * mix) * share:.1f}\n"
    for mix in range(8)
    for age, share in [(7, 0.7), (28, 1)]
]


def answer(page, question, *, typed="", chosen=""):
    box = page.get_by_label(question)
    box.fill(typed) if typed else box.select_option(chosen)
    with page.expect_navigation():
        page.get_by_role("button", name="Answer").click()


def test_three_answers_lead_to_a_what_if(new_lab, browse, tmp_path):
    (file := tmp_path / "old.csv").write_text("mix,cement,water,w/c,age_days,strength_mpa\n" + "".join(ROWS))
    new_lab.up()
    new_lab.add_cast()
    page = browse(new_lab, "manager")
    page.get_by_role("link", name="Import a file").first.click()
    page.get_by_label("It holds").select_option("history")
    page.get_by_label("File", exact=True).set_input_files(file)
    page.get_by_role("button", name="Preview").click()
    answer(page, "What is this one called?", typed="Archive")
    answer(page, "What are the amounts", chosen="kg_m3")
    answer(page, "Which property", chosen="compressive_strength")
    page.get_by_role("button", name="Confirm: import 16 new").click()
    page.get_by_text("16 stored.").wait_for()

    wait_until(lambda: new_lab.sql("SELECT 1 FROM predictions_modelversion WHERE topic LIKE 'property%'"))
    page.get_by_role("link", name="What-if").first.click()
    page.get_by_label("Start from").select_option(label="M5")
    page.get_by_role("button", name="Fill in its recipe").click()
    expect(page.get_by_label("w/c")).to_have_value("0.45")
    page.get_by_role("button", name="Predict").click()
    strength = page.locator("#answer").get_by_role("row", name="Compressive strength")
    expect(strength).to_contain_text(" to ")
