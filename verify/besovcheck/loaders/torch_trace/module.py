"""Finding the inputs that a module takes, and reading the network that it applies to them."""

import itertools
import math
import sys
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import torch

from besovcheck.loaders.arrays import as_numbers
from besovcheck.loaders.lowering.batches import Input, MixedRowsError, ShapeError, lower
from besovcheck.loaders.lowering.circuit import LOWERED
from besovcheck.loaders.lowering.tensors import Tensor
from besovcheck.loaders.torch_trace.modes import Escapes, Tracer
from besovcheck_reference.errors import InputError, require_integer
from besovcheck_reference.networks.network import Network

MAX_GUESSED_INPUTS = 64
_HINT = "pass inputs=D, or the whole shape of one input as a tuple, to besovcheck.load"


def read_module(module: torch.nn.Module, inputs: int | tuple[int, ...] | None) -> Network:
    if any(isinstance(part, torch.jit.ScriptModule) for part in module.modules()):
        raise InputError("a TorchScript module cannot be read; pass the module that it was made from")
    weights = [*module.parameters(), *module.buffers()]
    for weight in weights:
        if weight.is_meta or torch.nn.parameter.is_lazy(weight):
            as_numbers(weight)
    floats = [weight for weight in weights if weight.is_floating_point()]
    dtypes = list(dict.fromkeys(weight.dtype for weight in floats)) or [torch.float64, torch.float32]
    device = floats[0].device if floats else torch.device("cpu")
    matrices = [weight.shape for weight in floats if weight.ndim == 2 and weight.numel()]
    failures = []
    for shape, dtype in itertools.product(_candidates(matrices, inputs), dtypes):
        run = partial(_run, module, dtype, device)
        try:
            network = lower(partial(run, math.nan), [shape])
        except ShapeError as error:
            failures.append(f"on the shape {shape.shape} {error}")
            continue
        except MixedRowsError as error:
            raise InputError(f"{error}; if its first axis is no batch, {_HINT}") from None
        if any(map(_runs_own_code, module.modules())):
            _require_repeatable(network, run, shape)
        if (
            inputs is None
            and LOWERED in network.notes
            and network.inputs not in [shape[1] for shape in matrices[:1]]
        ):
            note = f"The module does not state its number of inputs; it was read with {network.inputs}."
            return replace(network, notes=(*network.notes, note))
        return network
    raise InputError(f"forward takes none of the inputs tried: {failures[0]}; {_HINT}")


def _runs_own_code(part: torch.nn.Module) -> bool:
    is_altered = "forward" in vars(part) or bool(part._forward_hooks or part._forward_pre_hooks)
    return is_altered or not type(part).__module__.startswith("torch.nn.")


def _require_repeatable(network: Network, run: Callable[..., list[Tensor]], given: Input) -> None:
    """Other values and another batch size expose what no operator shows: Python state, or foreign kernels."""
    if given.batch_axis is not None:
        given = Input((given.shape[0] + 1, *given.shape[1:]), 0)
    if lower(partial(run, 0.375), [given]) != network:
        raise InputError("two runs of forward give different networks, so it is no fixed function of one point")


def _candidates(matrices: list[torch.Size], inputs: int | tuple[int, ...] | None) -> Iterator[Input]:
    if isinstance(inputs, tuple):
        yield Input(tuple(require_integer("a side of inputs", side, 1) for side in inputs))
        return
    if inputs is None:
        first = [shape[1] for shape in matrices[:1]]
        counts = [*first, *range(1, MAX_GUESSED_INPUTS + 1), *itertools.chain(*matrices)]
    else:
        counts = [require_integer("inputs", inputs, 1)]
    for count in dict.fromkeys(counts):
        # A batch size that does not divide the count cannot be mistaken for it.
        rows = next(rows for rows in itertools.count(2) if count % rows)
        yield from (Input((rows, count), 0), Input((1, count)), Input((count,)))


def _run(
    module: torch.nn.Module, dtype: torch.dtype, device: torch.device, stand_in: float, inputs: list[Tensor]
) -> list[Tensor]:
    tracer = Tracer()
    x = torch.full(inputs[0].shape, stand_in, dtype=dtype, device=device)
    tracer.memory.record(x, [])
    tracer.memory.write(x, inputs[0])
    eager = torch.compiler.set_stance("force_eager") if "torch._dynamo" in sys.modules else nullcontext()
    try:
        with eager, torch.no_grad(), Escapes(tracer), tracer:
            result = module(x)
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise tracer.refusal or ShapeError(f"it raised {type(error).__name__}: {cause}") from None
    if tracer.refusal:
        raise tracer.refusal
    outputs = result if isinstance(result, tuple | list) else [result]
    if not all(isinstance(output, torch.Tensor) and output.layout == torch.strided for output in outputs):
        raise InputError(f"forward must return a dense tensor or a tuple of them, got a {type(result).__name__}")
    return [tracer.memory.read(output) for output in outputs]
