"""A session's way from upload to drafts: `uploads`, `leases`, `distilling`, then `erasure`."""
