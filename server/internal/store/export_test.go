package store

// QueuedWrites counts the writes that wait for the writer.
func (s *Store) QueuedWrites() int { return len(s.writer.queue) }
