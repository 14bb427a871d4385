"""The lines between which `export` writes. `templates/export/block.md.j2` spells them the same way."""

# A remark and `-->` follow it.
BEGIN = "<!-- memtool:begin"
END = "<!-- memtool:end -->"
