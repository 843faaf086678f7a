package whole

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
)

// address finds the dashboard's in what the program has said.
var address = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`)

// viewer watches a dashboard until ctx ends.
type viewer func(ctx context.Context, url string) error

// page asks for one view after another, as the dashboard's page does.
func page(ctx context.Context, url string) (err error) {
	var view struct{ Picture struct{ ID uint64 } }
	for err == nil {
		err = get(ctx, fmt.Sprint(url, "api/view?after=", view.Picture.ID), func(body io.Reader) error { return json.NewDecoder(body).Decode(&view) })
	}
	return err
}

func stream(ctx context.Context, url string) error {
	return get(ctx, url+"stream.mjpeg", func(body io.Reader) error {
		_, err := io.Copy(io.Discard, body)
		return errors.Join(err, io.ErrUnexpectedEOF)
	})
}

func get(ctx context.Context, url string, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusOK {
		return errors.New(reply.Status)
	}
	return read(reply.Body)
}
