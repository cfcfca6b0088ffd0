"""What scoring needs: classes, the stack, thresholds, the segmenter and the model file."""
