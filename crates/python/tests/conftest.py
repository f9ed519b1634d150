from collections.abc import Iterator

import pytest
from scenes import NETWORK, boxed_scenes, stripes

import ocellus


@pytest.fixture(scope="session", autouse=True)
def offline(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setenv("HF_HUB_CACHE", str(tmp_path_factory.mktemp("hub")))
        yield


@pytest.fixture(scope="session")
def classifier() -> ocellus.Model:
    return ocellus.train(*stripes(60, seed=0), pretrained=False, effort="quick")


@pytest.fixture(scope="session")
def network_classifier() -> ocellus.Model:
    return ocellus.train(*stripes(24, seed=0), pretrained=NETWORK, effort="quick")


@pytest.fixture(scope="session")
def detector() -> ocellus.Model:
    pictures, boxes = boxed_scenes(20, seed=0)
    return ocellus.train(pictures, boxes=boxes, pretrained=False, effort="quick", group="none")
