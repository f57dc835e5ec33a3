"""The part of a network that training changes, apart from the network."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from mgcrs_data.errors import DataError
from mgcrs_data.output import atomic_write

Weights = dict[str, Tensor]


def live_weights(network: nn.Module) -> Weights:
    """Each trainable tensor once, however often it is tied, and the buffers that belong to the state."""
    stored = network.state_dict().keys()
    found = {name: weights.detach() for name, weights in network.named_parameters() if weights.requires_grad}
    return found | {name: buffer for name, buffer in network.named_buffers() if name in stored}


def copy_weights(network: nn.Module) -> Weights:
    return {name: w.to("cpu", copy=True).contiguous() for name, w in live_weights(network).items()}


def put_weights(network: nn.Module, weights: Weights) -> None:
    own = live_weights(network)
    if {name: w.shape for name, w in own.items()} != {name: w.shape for name, w in weights.items()}:
        raise DataError("the stored weights do not fit the network; has the backbone changed since?")
    for name, tensor in own.items():
        tensor.copy_(weights[name])


def write_weights(path: Path, weights: Weights) -> None:
    with atomic_write(path) as file:
        file.write(save(weights))


def read_weights(path: Path) -> Weights:
    try:
        return load_file(path)
    except SafetensorError as error:
        raise DataError(f"{path} is damaged: {error}") from error
