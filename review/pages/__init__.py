"""What every page shares: access, navigation, responses and the note form."""
