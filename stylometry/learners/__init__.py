"""The learners of a stack. Each one fits, predicts and attributes, behind one interface."""
