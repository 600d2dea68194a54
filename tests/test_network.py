import numpy as np
import pytest
from thinc.api import Adam

from spacy_colloc.encoder.heads import Heads, one_hot
from spacy_colloc.encoder.layers import STEP, ZERO
from spacy_colloc.encoder.network import Inputs, Network, as_scores, flag_columns

HEADS = Heads({"a": "xyz", "b": "xy"})


def setup(count, segment):
    np.random.seed(0)
    network = Network.create(
        np.random.randn(20, 14).astype("f"), 2, 24, ["-1 +1", "-2 far", ""], HEADS
    )
    first = np.arange(count) % segment == 0
    far = np.minimum(np.arange(count) + np.random.randint(9, size=count), count - 1)
    inputs = Inputs([flag_columns(np.random.rand(2, count) < 0.5)], first, {"far": far})
    return network, np.random.randint(20, size=(count, 1)), inputs


def exact(network, rows, inputs):
    given = (inputs.given[0].astype("f") - ZERO) * STEP
    return network.model.begin_update((rows, given, network._links(inputs, 0, len(rows)), 0.0))


@pytest.mark.parametrize("count, segment", [(50, 7), (5000, 300), (5000, 4500)])
def test_the_fast_pass_follows_the_thinc_model(count, segment):
    network, rows, inputs = setup(count, segment)
    fast = as_scores(network.predict(network.embed(rows), inputs)[1])
    assert np.abs(fast - exact(network, rows, inputs)[0]).max() < 0.15


def test_gradients_match_finite_differences():
    network, rows, inputs = setup(30, 8)
    targets = {"a": one_hot(rows[:, 0] % 4 - 1, 3)}
    scores, backprop = exact(network, rows, inputs)
    backprop(HEADS.loss(scores, targets)[1])
    for layer in network.model.layers[1:]:
        weights, gradient = layer.get_param("W"), layer.get_grad("W")
        direction = gradient / np.linalg.norm(gradient)
        losses = []
        for step in (0.003, -0.003):
            layer.set_param("W", weights + step * direction)
            losses.append(HEADS.loss(exact(network, rows, inputs)[0], targets)[0])
        layer.set_param("W", weights)
        assert (losses[0] - losses[1]) / 0.006 == pytest.approx(np.linalg.norm(gradient), rel=0.03)


def test_training_reaches_the_fast_pass():
    network, rows, inputs = setup(200, 20)
    wanted, optimizer = rows[:, 0] % 3, Adam(0.01)
    for _ in range(40):
        network.update(rows, inputs, lambda s: HEADS.loss(s, {"a": one_hot(wanted, 3)}), 0.0)
        network.finish_update(optimizer)
    assert (HEADS.best(network.predict(network.embed(rows), inputs)[1], "a") == wanted).all()
