package dtype

import "io"

// Stream is an array on its way between a device, a file and the screen.
type Stream struct {
	Type  *Type
	Shape Shape
	Data  io.Reader // the elements in row-major order, laid out as on the device
}

// Size is the number of bytes in Data.
func (s *Stream) Size() int { return s.Shape.Len() * s.Type.Size }

// Each passes every element in turn to visit, which must not keep it.
func (s *Stream) Each(visit func(element []byte) error) error {
	size := s.Type.Size
	left := s.Size()
	buffer := make([]byte, min(left, (1+1<<18/size)*size))
	for left > 0 {
		batch := buffer[:min(left, len(buffer))]
		if _, err := io.ReadFull(s.Data, batch); err != nil {
			return err
		}
		for left -= len(batch); len(batch) > 0; batch = batch[size:] {
			if err := visit(batch[:size]); err != nil {
				return err
			}
		}
	}
	return nil
}
