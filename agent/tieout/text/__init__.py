"""Words, stems, sentences, figures, money, dates and cues, each read in one place. Knows no domain."""
