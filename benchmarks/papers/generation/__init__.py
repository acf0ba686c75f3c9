"""The generation paper's tables: training, outputs, scores and the report."""
