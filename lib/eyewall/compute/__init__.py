"""The in-process and Spark pools: the only code that knows Spark."""
