"""Single values as pages write them: numbers, amounts of money, dates, ages and stock. Each is defined here once."""
