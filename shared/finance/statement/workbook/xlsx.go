package workbook

import (
	"archive/zip"
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"

	"github.com/klauspost/compress/flate" // the same format as compress/flate, for less processor time
)

// An xlsx file is a zip archive with an XML file for each worksheet. excelize writes a template that has
// everything but the rows, and this file copies the template with the rows put in. excelize's own stream writer is
// several times slower, and builds the whole archive in memory.

// writeXLSX writes the finished workbook.
func (b *book) writeXLSX(w io.Writer) error {
	var styleIDs []string
	for _, s := range b.packer.styles {
		id, err := b.template.NewStyle(s.definition())
		b.check(err)
		styleIDs = append(styleIDs, strconv.Itoa(id))
	}
	zipped, err := b.template.WriteToBuffer()
	if err = cmp.Or(b.err, err); err != nil {
		return err
	}
	template, err := zip.NewReader(bytes.NewReader(zipped.Bytes()), int64(zipped.Len()))
	if err != nil {
		return err
	}
	var paths []string
	for i := range b.worksheets {
		paths = append(paths, fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1))
	}
	archive := zip.NewWriter(w)
	archive.RegisterCompressor(zip.Deflate, func(to io.Writer) (io.WriteCloser, error) { return flate.NewWriter(to, flate.BestSpeed) })
	for _, file := range template.File {
		if !slices.Contains(paths, file.Name) {
			err = cmp.Or(err, archive.Copy(file))
		}
	}
	// The worksheets of one list share a reader, so they must be written in order.
	for i := 0; i < len(paths) && err == nil; i++ {
		err = b.worksheets[i].write(archive, template, paths[i], styleIDs)
	}
	return cmp.Or(err, archive.Close())
}

// write copies the worksheet's file from the template to the archive, and puts its rows in.
func (ws *worksheet) write(archive *zip.Writer, template fs.FS, path string, styleIDs []string) error {
	empty, err := fs.ReadFile(template, path)
	if err != nil {
		return err
	}
	end := bytes.Index(empty, []byte("</sheetData>"))
	if end < 0 {
		return fmt.Errorf("the template's %s has no place for rows", path)
	}
	file, err := archive.Create(path)
	if err != nil {
		return err
	}
	out, number := bufio.NewWriterSize(file, 64<<10), 0
	_, _ = out.Write(empty[:end]) // a bufio.Writer repeats its first error on every later call
	var row []byte
	for _, run := range ws.runs {
		for range run.count {
			packed, err := run.next()
			if err != nil {
				return err
			}
			number++
			row = appendRowXML(row[:0], packed, number, styleIDs)
			if _, err := out.Write(row); err != nil {
				return err
			}
		}
	}
	_, _ = out.Write(empty[end:])
	return out.Flush()
}
