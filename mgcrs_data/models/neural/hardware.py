"""The device and the precision that this computer is best at."""

import torch
from accelerate import Accelerator


def accelerator() -> Accelerator:
    """A GPU if there is one, and bfloat16 where the hardware computes it natively."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        features = torch.cpu.get_capabilities()
        native = not torch.backends.mps.is_available() and bool(
            features.get("avx512_bf16") or features.get("amx_bf16")
        )
    return Accelerator(mixed_precision="bf16" if native else "no")
