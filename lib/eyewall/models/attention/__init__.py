"""The dual-attention encoder-decoder. Only `network` and `training` import TensorFlow."""
