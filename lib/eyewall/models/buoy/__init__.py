"""CRT-EL: an LSTM and a multi-kernel SVR forecast a buoy series, and an MLP combines them."""
