from memory_app.distill.fallback.classifier import load_classifier
from memory_app.distill.fallback.cues import AGAINST, FOR
from memory_app.distill.fallback.features import features
from training.turns.examples import read_examples


def test_the_shipped_weights_fit_the_corpus_through_todays_features():
    """Fails when the features drift from those that the weights were trained on."""
    examples = read_examples()
    described = [features(example.sentence, example.turn) for example in examples]
    right = sum(
        (load_classifier().log_odds(found) > 0) == (example.label != "none")
        for found, example in zip(described, examples, strict=True)
    )
    assert right / len(examples) > 0.85
    assert {f"cue:{name}" for name in FOR | AGAINST} <= set().union(*described)
