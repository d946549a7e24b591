"""Judge a change edit by edit: by the words of each, by its place, and by what the job has learnt. Pure."""
