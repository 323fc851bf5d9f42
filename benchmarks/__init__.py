"""Speed and agreement, measured against plain scikit-learn."""
