"""GA-SVM: support vector regression whose settings a genetic algorithm finds."""
