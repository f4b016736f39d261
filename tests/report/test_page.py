import shutil

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright

from eyewall.report.maps import Map
from tests.storms import eyewall, make_storms, write_study

MARKUP = "<script>document.title='run'</script><b id=ours>$x^$ {{7*7}}"


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not chromium:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


def opened(browser, folder, width=1280):
    """The report, copied away from its folder and opened offline, with every plot drawn."""
    page, faults = browser.new_context(offline=True, viewport={"width": width, "height": 800}).new_page(), []
    page.on("request", lambda request: request.url.startswith("data:") or faults.append(request.url))
    page.on("console", lambda message: faults.append(message.text))
    page.set_content((folder / "report.html").read_text())
    assert faults == []
    assert set(page.eval_on_selector_all("img", "images => images.map(image => image.naturalWidth > 0)")) == {True}
    return page


@pytest.mark.parametrize("width", [1280, 375])
def test_a_runs_report(browser, trained, width):
    page = opened(browser, trained / "run", width)
    best = pd.read_parquet(trained / "run/scores.parquet").query("lead == 24").nsmallest(1, "track_km").iloc[0]
    assert f"{best['model']} is best, with a mean error of {best['track_km']:.1f} km on 256 cases" in page.inner_text(
        "#answer"
    )
    wanted = {
        "Skill by lead",
        "Typical and worst cases",
        "Selected factors",
        "GA-SVR search",
        "Attention",
        "Input and settings",
    }
    assert wanted <= set(page.locator("h2").all_inner_texts())
    page.get_by_text("Every setting").click()
    assert page.get_by_role("cell", name="xgboost.rounds").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert (trained / "run/plots/track-error.pdf").read_bytes().startswith(b"%PDF")


def test_users_text_stays_text(browser, tmp_path):
    fixes, factors = make_storms()
    inputs = write_study(tmp_path, fixes.assign(name=MARKUP), factors.rename(columns={"steering": MARKUP}))
    assert eyewall("run", *inputs, "--models", "xgboost", "--out", tmp_path / "run") == 0
    live = tmp_path / "run", tmp_path / "tracks.parquet", "--places", f"{MARKUP}=20,140"
    assert eyewall("forecast", *live, "--out", tmp_path / "forecast") == 0
    assert (
        eyewall(
            "select", tmp_path / "factors.parquet", "--target", "shear", "--count", "7", "--out", tmp_path / "select"
        )
        == 0
    )
    for command in ("run", "forecast", "select"):
        page = opened(browser, tmp_path / command)
        assert page.locator("script, #ours").count() == 0
        assert MARKUP in page.text_content("body")
        assert not any("<script" in plot.read_text() for plot in (tmp_path / command).glob("plots/*.svg"))


def test_a_rule_is_shown_with_its_outcome(browser, tmp_path):
    fixes, factors = make_storms()
    factors.assign(season=fixes["season"], wind=fixes["wind"]).to_parquet(tmp_path / "records.parquet")
    assert eyewall("rules", tmp_path / "records.parquet", "--wind-unit", "m/s", "--out", tmp_path / "rules") == 0
    first = pd.read_parquet(tmp_path / "rules/rules.parquet").iloc[0]
    table = opened(browser, tmp_path / "rules").locator("details", has_text="In the order tried")
    assert table.locator("td").all_inner_texts()[:3] == ["1", first["text"], first["outcome"]]


def test_a_map_across_the_date_line():
    axes, lat, lon = Figure().add_subplot(), [-15, -17, -19], [175, 179, -177]
    Map(axes, lat, lon).line(lat, lon)
    assert axes.lines[0].get_xdata().tolist() == [175, 179, 183]
    assert np.ptp(axes.get_xlim()) < 20
    assert [axes.xaxis.get_major_formatter()(x) for x in (175, 180, 185)] == ["175°E", "180°", "175°W"]
    (land,) = axes.collections[0].get_paths()
    assert land.contains_point((178, -17.8))  # Viti Levu
    assert not land.contains_point((183, -19))
