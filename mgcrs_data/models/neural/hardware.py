"""The device and the precision that this computer is best at."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from accelerate import Accelerator
from accelerate.utils.memory import should_reduce_batch_size
from torch import nn

from mgcrs_data.models.base import Hardware
from mgcrs_data.models.processes import LoneError


def accelerator() -> Accelerator:
    """A GPU if there is one, and bfloat16 where the hardware computes it natively."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = not torch.backends.mps.is_available() and bool(
            features.get("avx512_bf16") or features.get("amx_bf16")
        )
        # Attention with dropout has no fused kernel here, and would otherwise go back to float32.
        torch.backends.cuda.allow_fp16_bf16_reduction_math_sdp(True)
    # Told nothing, accelerate leaves processes without a GPU unconnected.
    return Accelerator(mixed_precision="bf16" if native else "no", cpu=not torch.accelerator.is_available())


def current_hardware() -> Hardware:
    chosen = accelerator()
    device = torch.cuda.get_device_name(chosen.device) if chosen.device.type == "cuda" else chosen.device.type
    return Hardware(device, "bfloat16" if chosen.mixed_precision == "bf16" else "float32")


@contextmanager
def memory_advice(advice: str) -> Iterator[None]:
    """Turn running out of memory into a message that says what to change."""
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if isinstance(error, MemoryError | torch.OutOfMemoryError) or should_reduce_batch_size(error):
            raise LoneError(f"out of memory. {advice}") from error
        raise


@contextmanager
def inference(network: nn.Module) -> Iterator[torch.device]:
    """The network on its device, with no dropout and no gradients."""
    hardware = accelerator()
    advice = "Try a lower --set predict_batch_size, or a smaller backbone"
    with memory_advice(advice), torch.no_grad(), hardware.autocast():
        network.to(hardware.device).eval()
        yield hardware.device


@contextmanager
def repeatable() -> Iterator[None]:
    """Kernels that add up in a fixed order, wherever torch has them."""
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
    asked = torch.are_deterministic_algorithms_enabled()
    options: Any = torch.utils.deterministic
    fill = options.fill_uninitialized_memory
    if not asked:
        torch.use_deterministic_algorithms(True, warn_only=True)
        options.fill_uninitialized_memory = False
    try:
        yield
    finally:
        if not asked:
            torch.use_deterministic_algorithms(False)
            options.fill_uninitialized_memory = fill
