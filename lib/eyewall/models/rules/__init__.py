"""Rules for intensity change: GA-MSApriori."""
