from ._evaluation import KernelEvaluation as KernelEvaluation
from ._evaluation import evaluate_kernel as evaluate_kernel
from ._fingerprint import PathFingerprint as PathFingerprint
from ._path_kernel import PathKernel as PathKernel
from ._perceptron import VotedPerceptron as VotedPerceptron
from ._shared_paths import SharedPaths as SharedPaths
from ._shared_paths import shared_paths as shared_paths
