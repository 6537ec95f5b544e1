import pytest
from rich.cells import cell_len

from roundtable_tui.config.algorithms.load import list_algorithms
from roundtable_tui.reports.text.diagram import describe_algorithm, render_decision_tree
from tests.support.judging import parse_algorithm


@pytest.mark.parametrize("width", [40, 80])
def test_every_tree_fits_and_no_two_are_alike(width):
    wide = parse_algorithm(f"project_level: {{lead: {'日本' * 60}}}\nif_{'x' * 200}_objects: halt")
    trees = [render_decision_tree(algorithm, width) for algorithm in (*list_algorithms(), wide)]
    assert max(cell_len(line) for tree in trees for line in tree.splitlines()) == width
    assert len(set(trees)) == len(trees)


def test_the_tree_and_the_sentences_follow_the_rules_and_not_the_prose():
    algorithm = parse_algorithm("""
cross_domain:
  logic: marketing may veto
  concerns: [{from: legal, exchanges: 3, settled_by: acceptance, then: defer}]
escalation: [{trigger: 5_unresolved_in_row}]""")
    tree = render_decision_tree(algorithm)
    sentences = dict(describe_algorithm(algorithm))
    assert "from legal, medium or high ─▶ 3 exchanges" in tree
    assert "otherwise ─▶ DEFERRED" in tree
    assert "5 rounds, or if all abstain ─▶ ESCALATED" in tree
    assert "marketing" not in tree
    assert sentences["Concerns"][0].startswith("From legal, medium or high: 3 exchanges")
    assert "not executed" in sentences["Prose"][0]
