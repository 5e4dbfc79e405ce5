target_sources(cumd PRIVATE
  fields.c progress.c settings.c subject.c tile.c water_box.c
  speed.c speed_table.c
  run.c advance.c begin.c records.c results.c resume.c
  checkpoint.c crc32.c dcd.c folder.c journal.c signals.c)
