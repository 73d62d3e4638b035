import pytest

from readspan import ReadspanError
from readspan.training.architectures import build_network
from readspan.training.recipe import load_recipe


def test_overrides_change_a_recipe_file(tmp_path):
    (tmp_path / "mine.toml").write_text("dropout = 0.2\nseed = 3\n[network]\nwidth = 48")
    recipe = load_recipe(str(tmp_path / "mine.toml"), ["seed=5", "network.heads = 2", "device=cpu"])
    assert (recipe.dropout, recipe.seed, recipe.device) == (0.2, 5, "cpu")
    assert recipe.network == {"width": 48, "heads": 2}


@pytest.mark.parametrize(
    ("override", "cause"),
    [
        ("speed=1", "no setting 'speed'"),
        ("seed", "KEY=VALUE"),
        ("batch_size=0", "batch_size must be int >= 1"),
        ("batch_size=many", "batch_size must be int"),
        ("learning_rate=nan", "learning_rate must be"),
        ("overlap=400", "overlap < size"),
        ("network.depth=2", "no setting 'depth'"),
        ("network.heads=5", "heads divide width"),
        ("network.blocks=true", "blocks must be int"),
        ("optimiser=sgd", "one of muon, adam, adadelta"),
        ("architecture=bert", "no architecture 'bert'"),
    ],
)
def test_a_bad_setting_is_named(override, cause):
    def build():
        recipe = load_recipe("compact", [override])
        build_network(recipe.architecture, recipe.network, 300)

    with pytest.raises(ReadspanError, match=cause):
        build()


def test_a_recipe_file_builds_on_a_shipped_one_and_quick_on_both(tmp_path):
    (tmp_path / "mine.toml").write_text('based_on = "qanet-2h"\n[network]\nblocks = 2')
    recipe = load_recipe(str(tmp_path / "mine.toml"), ["learning_rate=0.5"], quick=True)
    assert recipe.network == {"width": 96, "heads": 2, "blocks": 2, "match_features": True}
    assert (recipe.optimiser, recipe.learning_rate, recipe.longest_span) == ("muon", 0.5, 15)
    assert load_recipe("compact", quick=True) == load_recipe("compact")
    (tmp_path / "mine.toml").write_text('based_on = "bert"')
    with pytest.raises(ReadspanError, match="based_on must name a shipped recipe"):
        load_recipe(str(tmp_path / "mine.toml"))


def test_quick_leaves_what_a_user_s_own_recipe_says(tmp_path):
    (tmp_path / "mine.toml").write_text('based_on = "qanet"\nlearning_rate = 0.02\ndropout = 0.3')
    recipe = load_recipe(str(tmp_path / "mine.toml"), quick=True)
    assert (recipe.learning_rate, recipe.dropout, recipe.optimiser) == (0.02, 0.3, "muon")
