"""The steps of `lint`, each of which finds one kind of mistake."""
