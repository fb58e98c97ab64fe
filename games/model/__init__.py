"""What is known of a problem, from its outline to the whole game, and the policies played in it."""
