"""Tables as people save them: their layout, column names, numbers, times and positions."""
