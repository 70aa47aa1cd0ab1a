"""The paper's pages of images. Each takes one image of each of a few classes."""

import numpy as np
from matplotlib.figure import Figure

from shiftcraft.data.images import evaluation_view
from shiftcraft.shapes.views import picture

# A row's name, and its pictures.
Strip = tuple[str, list[np.ndarray]]

RANDOM_DRAWS = 4
SHIFT_SIDE = 160
CELL_INCHES, NAME_INCHES = 0.85, 2.0
SHIFT_PAGES = {
    "figure13": ("arithmetic", "artistic"),
    "figure14": ("blur", "color"),
    "figure15": ("contrast", "convolutional", "edges", "geometric", "segmentation", "weather"),
}


def edge_maps(domains: dict[str, list[np.ndarray]], size: int, min_component: int) -> Figure:
    """Figure 9."""
    strips = [
        (name, [picture(view, evaluation_view(each, size), None, min_component) for each in images])
        for domain, images in domains.items()
        for name, view in ((domain, "image"), ("Sobel", "sobel"), ("BTE", "shape"))
    ]
    return page(f"Figure 9. Edge maps of the targets, at {size} px", strips)


def random_btes(images: list[np.ndarray], size: int, min_component: int, seed: int) -> Figure:
    """Figure 10."""
    views, rng = [evaluation_view(each, size) for each in images], np.random.default_rng(seed)
    strips = [("image", views)]
    for name, draws in [("BTE", None), *[("random BTE", rng)] * RANDOM_DRAWS]:
        strips.append((name, [picture("shape", each, draws, min_component) for each in views]))
    return page(f"Figure 10. BTEs as drawn in training, at {size} px", strips)


def shifts(name: str, images: list[np.ndarray], seed: int) -> Figure:
    """Figures 13 to 15."""
    from shiftcraft.shifts.catalogue import names, shifted  # imgaug takes seconds to import.

    strips = [("original", images)] + [
        (f"{group}\n{shift}", [shifted(each, group, seed, number) for each in images])
        for group in SHIFT_PAGES[name]
        for number, shift in enumerate(names(group))
    ]
    strips = [(label, [evaluation_view(each, SHIFT_SIDE) for each in own]) for label, own in strips]
    return page(f"Figure {name.removeprefix('figure')}. The shifts", strips, blocks=2)


def page(title: str, strips: list[Strip], blocks: int = 1) -> Figure:
    """A block is one mosaic: hundreds of axes would take longer to lay out than to render."""
    columns, rows = max(len(own) for _, own in strips), -(-len(strips) // blocks)
    width, height = blocks * (columns * CELL_INCHES + NAME_INCHES), rows * CELL_INCHES + 0.5
    figure = Figure(figsize=(width + 0.1, height))
    figure.suptitle(title, y=1 - 0.1 / height, fontsize=11)
    margins = {"left": NAME_INCHES / width, "right": 1 - 0.1 / width}
    margins |= {"bottom": 0.1 / height, "top": 1 - 0.4 / height}
    figure.subplots_adjust(**margins, wspace=NAME_INCHES / (columns * CELL_INCHES))
    side = strips[0][1][0].shape[0]
    step = side + max(1, side // 30)
    for block, axes in enumerate(figure.subplots(1, blocks, squeeze=False)[0]):
        own = strips[block * rows : (block + 1) * rows]
        mosaic = np.full((rows * step, columns * step, 3), 235, np.uint8)
        for row, (_, pictures) in enumerate(own):
            for column, each in enumerate(pictures):
                mosaic[row * step :, column * step :][:side, :side] = each
        axes.imshow(mosaic[: len(own) * step], extent=(0, columns, len(own), 0))
        middles = np.arange(len(own)) + 0.5
        axes.set_yticks(middles, [name for name, _ in own], fontsize=8, parse_math=False)
        axes.set(xticks=[], ylim=(rows, 0), frame_on=False)
        axes.tick_params(length=0)
    return figure
