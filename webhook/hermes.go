package webhook

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
)

// hermesBody lifts session_id and cwd out of the data and puts its other
// fields under "extra", in their order and with their values untouched.
func hermesBody(event Event) ([]byte, error) {
	notAnObject := errors.New("the event's data is not a JSON object")
	fields := json.NewDecoder(bytes.NewReader(event.Data))
	if open, err := fields.Token(); err != nil || open != json.Delim('{') {
		return nil, notAnObject
	}
	sessionID, cwd := []byte(`""`), []byte(`""`)
	var extra [][]byte
	for fields.More() {
		key, err := fields.Token()
		name, _ := key.(string)
		var value json.RawMessage
		if err != nil || fields.Decode(&value) != nil {
			return nil, notAnObject
		}
		switch name {
		case "session_id":
			sessionID = value
		case "cwd":
			cwd = value
		default:
			extra = append(extra, append(append(appendString(nil, name), ':'), value...))
		}
	}

	body := appendString([]byte(`{"hook_event_name":`), event.Type)
	body = append(append(body, `,"tool_name":null,"tool_input":null,"session_id":`...), sessionID...)
	body = append(append(body, `,"cwd":`...), cwd...)
	body = append(append(body, `,"extra":{`...), bytes.Join(extra, []byte(","))...)
	body = appendString(append(body, `},"delivery_id":`...), event.ID)
	body = appendTime(append(body, `,"timestamp":`...), event.Timestamp)
	return closeBody(body, event), nil
}

// setHermesHeaders signs as Hermes does: the key is the secret as typed.
func setHermesHeaders(header http.Header, secret Secret, event Event, body []byte) {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	header.Set("X-Hermes-Event", event.Type)
	header.Set("X-Hermes-Delivery", event.ID)
	header.Set("X-Hermes-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
}
