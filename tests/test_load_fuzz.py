"""A damaged file gives a network or an InputError. BESOVCHECK_FUZZ=20000 sets the rounds for a long run."""

import os
import random
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import besovcheck
from besovcheck_reference.errors import InputError, MissingExtraError

ROUNDS = int(os.environ.get("BESOVCHECK_FUZZ", "200"))
DATA = Path(__file__).parent / "data"
TOKENS = [
    "0",
    "-1",
    "1e999",
    "NaN",
    "null",
    "true",
    "[]",
    "{}",
    "[[]]",
    '"1/0"',
    '""',
    "9" * 30,
    "9" * 5000,
    "1.5",
]
TOKENS += ['{"weight": [[1]]}', "[1, [2]]", "[[[1]]]", "inf", ",", "\n", "\0", '"\\ud800"']

pytestmark = pytest.mark.filterwarnings("error")


def try_loading(path, content):
    path.write_bytes(content)
    with suppress(InputError):
        network = besovcheck.load(path)
        assert network.size.depth == len(network.layers)


@pytest.mark.parametrize("name", ["network-v1.json", "small.nnet"])
def test_text_with_swapped_tokens(tmp_path, name):
    chance, pieces = random.Random(0), re.split(r'("[^"]*"|\[[^][]*\]|[-.\w]+)', (DATA / name).read_text())
    for _ in range(5 * ROUNDS):
        changed = list(pieces)
        for place in chance.sample(range(1, len(pieces), 2), chance.randint(1, 2)):
            token = chance.choice(TOKENS + pieces[1::2])
            changed[place] = (
                re.sub(r"[-.\w]+", lambda _, new=token: new, pieces[place], count=1)
                if chance.random() < 0.5
                else token
            )
        try_loading(tmp_path / name, "".join(changed).encode())


@pytest.mark.parametrize("suffix", [".json", ".onnx", ".npz", ".safetensors", ".pt"])
def test_flipped_bytes_and_every_cut(tmp_path, suffix):
    try:
        written = besovcheck.save(DATA / "small.nnet", path := tmp_path / f"net{suffix}")
    except MissingExtraError as error:
        pytest.skip(str(error))
    chance, whole = random.Random(0), path.read_bytes()
    assert besovcheck.load(path) == written
    for length in chance.sample(range(size := len(whole.rstrip(b"\n"))), min(ROUNDS, size)):
        path.write_bytes(whole[:length])
        with pytest.raises(InputError):
            besovcheck.load(path)
    for _ in range(ROUNDS):
        changed = bytearray(whole)
        for _ in range(chance.randint(1, 3)):
            changed[chance.randrange(len(whole))] = chance.choice([0, 1, 2, 127, 255, chance.randrange(256)])
        try_loading(path, changed)


def test_onnx_nodes_with_random_operands_and_attributes(tmp_path):
    onnx = pytest.importorskip("onnx")
    from besovcheck.loaders.onnx_graph.operators import OPERATORS

    chance, helper = random.Random(0), onnx.helper
    arrays = [np.ones((2, 2), np.float32), np.float32([0, -np.inf]), np.float32(3), np.float32([]), np.True_]
    arrays += [np.int64([-1]), np.int64([0, 1]), np.int64(1), np.int64([2**62]), np.int64([]), np.uint8([1, 200])]
    stored = [onnx.numpy_helper.from_array(np.asarray(array), f"k{at}") for at, array in enumerate(arrays)]
    choices = {"INT": [-3, -1, 0, 1, 2, 11, 2**40], "INTS": [[0], [1, 0], [-5, 5]], "FLOAT": [0.0, -1.0, np.nan]}
    choices |= {"TENSOR": stored}
    for _ in range(5 * ROUNDS):
        names, nodes, opset = ["x", "x", *(tensor.name for tensor in stored)], [], chance.choice([9, 13, 18])
        for output in ("h", "y"):
            if not onnx.defs.has(operator := chance.choice(list(OPERATORS)), opset):
                operator = "Relu"
            schema = onnx.defs.get_schema(operator, opset)
            operands = chance.choices(names, k=chance.randint(schema.min_input, min(schema.max_input, 5)))
            attributes = {
                name: chance.choice(choices[kind.type.name])
                for name, kind in schema.attributes.items()
                if kind.type.name in choices and (kind.required or chance.random() < 0.4)
            }
            nodes.append(helper.make_node(operator, operands, [output], **attributes))
            names += [output] * 5
        ends = ([helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["N", 2])] for name in "xy")
        graph = helper.make_graph(nodes, "fuzz", *ends, stored)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)])
        try_loading(tmp_path / "net.onnx", model.SerializeToString())
