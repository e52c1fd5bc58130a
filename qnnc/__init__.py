"""qnnc distils trained quantum neural networks into short native circuits."""

__version__ = "0.1.0"
