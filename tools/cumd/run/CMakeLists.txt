target_sources(cumd PRIVATE
  fields.c progress.c settings.c subject.c tile.c water_box.c
  speed.c speed_table.c
  checkpoint.c crc32.c journal.c)
