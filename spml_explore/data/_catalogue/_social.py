from ._dataset import Dataset

DATASETS: list[Dataset] = []
