"""ACVC's corruptions: nineteen of ImageNet-C, and three of the Fourier transform."""

import threading

import numpy as np

from shiftcraft.data.images import resize

# Each with the shift group that it resembles.
CORRUPTIONS = {
    **dict.fromkeys(("gaussian_noise", "shot_noise", "impulse_noise"), "arithmetic"),
    **dict.fromkeys(("speckle_noise", "jpeg_compression"), "arithmetic"),
    **dict.fromkeys(("defocus_blur", "glass_blur", "gaussian_blur"), "blur"),
    **dict.fromkeys(("motion_blur", "zoom_blur"), "blur"),
    **dict.fromkeys(("brightness", "saturate"), "color"),
    **dict.fromkeys(("fog", "snow", "frost", "spatter"), "weather"),
    "contrast": "contrast",
    "high_pass": "convolutional",
    "constant_amplitude": "edges",
    "elastic_transform": "geometric",
    "pixelate": "segmentation",
    "phase_scaling": None,
}
LEAST_SIDE = 32

# imagecorruptions draws from NumPy's global generator.
_global_generator = threading.Lock()


def corrupted(image: np.ndarray, name: str, severity: int, seed: int) -> np.ndarray:
    """A square image at a severity of 1 to 5."""
    if name in ("high_pass", "constant_amplitude", "phase_scaling"):
        return _in_frequencies(image, name, severity)
    from imagecorruptions import corrupt  # It takes seconds to import.

    large = resize(image, (max(len(image), LEAST_SIDE),) * 2)
    own_seed = {"seed": seed} if name in ("impulse_noise", "glass_blur") else {}
    with _global_generator:
        np.random.seed(seed)
        return resize(corrupt(large, severity, name, **own_seed), image.shape[:2])


def _in_frequencies(image: np.ndarray, name: str, severity: int) -> np.ndarray:
    spectrum = np.fft.fft2(image / 255, axes=(0, 1))
    if name == "high_pass":
        waves = np.fft.fftfreq(len(image), 1 / len(image))
        spectrum[np.hypot(*np.meshgrid(waves, waves)) < int(0.01 * severity * len(image))] = 0
        pixels = np.abs(np.fft.ifft2(spectrum, axes=(0, 1))).clip(0, 1)
    else:
        amplitude, phase = np.abs(spectrum), np.angle(spectrum)
        if name == "constant_amplitude":
            amplitude[:] = 1 - 0.05 * severity
        else:
            phase *= 1 - 0.1 * severity
        pixels = np.fft.ifft2(amplitude * np.exp(1j * phase), axes=(0, 1)).real
    # Values out of range wrap around, as in its authors' code; constant_amplitude shows by that.
    return ((255 * pixels).astype(int) % 256).astype(np.uint8)
