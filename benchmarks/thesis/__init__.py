"""Set a finished study beside the findings of Pimenta's thesis."""
