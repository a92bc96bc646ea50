import subprocess
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import patch

from labsys.views.chart_library import bundle, chart_library


def test_people_who_ask_at_once_start_one_bundler(rf):
    bundle.cache_clear()
    with patch("subprocess.run", wraps=subprocess.run) as run, ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(chart_library, [rf.get("/charts.js") for _ in range(4)]))

    assert run.call_count == 1
    assert all(b"vegaEmbed" in answer.content for answer in answers)
