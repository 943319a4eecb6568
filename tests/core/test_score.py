from generation.core.score import chart
from generation.music.analysis import Analysis
from generation.music.charts import read_chart


def test_the_page_and_analyze_give_a_repeated_chord_the_same_numeral():
    analysis = Analysis.of_progression(read_chart("Key: C\nC D7 D7 G C"))
    on_the_page = [cell["numeral"] for bar in chart(analysis.progression)["bars"] for cell in bar["cells"]]
    assert on_the_page == [chord["numeral"] for chord in analysis.report()["chords"]] == ["I", "V7/V", "V7/V", "V", "I"]
