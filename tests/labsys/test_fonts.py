"""Reports print Korean and Chinese with the fonts of the Docker image, and no others."""

import re
import subprocess
from pathlib import Path

import pytest

from labsys.reports import certifying
from specimens.models.jobs import Queue
from specimens.models.projects import Lab
from tests.labsys.certified import booked, crushed
from tests.labsys.test_reports import drafted, pdf_of, text_of
from tests.making import MADE_UP_CURVE, make_test, run_jobs
from tests.processes import program, skip_outside_ci

PACKAGES = re.findall(r"fonts-[\w-]+", (Path(__file__).parents[2] / "Dockerfile").read_text())
KOREAN, CHINESE = "한국건설기술연구원", "橡胶混凝土試驗"


@pytest.fixture
def fonts_of_the_image(tmp_path, monkeypatch):
    listed = subprocess.run([program("dpkg"), "--listfiles", *PACKAGES], capture_output=True, text=True)
    if listed.returncode:
        skip_outside_ci(f"the image's fonts are not installed: {', '.join(PACKAGES)}")
    folders = {Path(line).parent for line in listed.stdout.splitlines() if line.endswith((".ttc", ".ttf"))}
    entries = "".join(f"<dir>{folder}</dir>" for folder in folders)
    (config := tmp_path / "fonts.conf").write_text(f"<fontconfig>{entries}</fontconfig>")
    monkeypatch.setenv("FONTCONFIG_FILE", str(config))


def test_a_report_and_a_certificate_print_korean_chinese_and_units(fonts_of_the_image, web, manager, project):
    Lab.objects.update_or_create(pk=1, defaults={"name": f"{KOREAN} {CHINESE}"})
    test = make_test(project, "시편-1", MADE_UP_CURVE)
    crushed(manager, sample := booked(manager, project, [28], reference="150 ㎜"), 44)
    reports = [
        drafted(manager, test, title="50 ㎜"),
        certifying.draw_up_and_submit(user=manager, sample=sample),
    ]
    run_jobs(Queue.QUICK)

    for report in reports:
        text = text_of(pdf_of(web(manager), report))
        assert all(words in text for words in (KOREAN, CHINESE, "㎜")), text
