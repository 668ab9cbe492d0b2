package durability

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"
	"path"
	"strings"
	"testing"

	"github.com/askhook/askhook/cmd/internal/test/rig"
	"github.com/askhook/askhook/openapi"
)

func TestNoSecretShowsInALogAnErrorOrAMetric(t *testing.T) {
	t.Parallel()
	const private = "Kumquat" // in every path, query, password and header value
	service := rig.Serve(t)
	secrets := []string{private, service.AdminToken, service.AgentToken, service.Token(openapi.RoleResponder)}
	shown := map[string]string{}
	call := func(method, url, token, body string) string {
		req := rig.Must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))(t)
		req.Header.Set("Authorization", "Bearer "+token)
		resp, err := http.DefaultTransport.RoundTrip(req)
		rig.Check(t, err)
		defer resp.Body.Close()
		return string(rig.Must(io.ReadAll(resp.Body))(t))
	}
	show := func(method, route, body string) {
		shown[method+" "+route+" "+body] = call(method, service.URL+route, service.AdminToken, body)
	}

	echo := func(status int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			request, _ := httputil.DumpRequest(r, false)
			var event struct {
				AnswerURL string `json:"answer_url"`
			}
			_ = json.NewDecoder(r.Body).Decode(&event) // most events have no link
			w.Header().Set("Location", r.RequestURI)
			w.WriteHeader(status)
			fmt.Fprintln(w, event.AnswerURL, string(request))
		}
	}
	accepting := rig.NewReceiver(t, echo(http.StatusOK))
	bases := []string{accepting.URL, rig.NewReceiver(t, reset).URL, strings.Replace(accepting.URL, "http", "https", 1)}
	for _, status := range []int{http.StatusFound, http.StatusNotFound, http.StatusGone} {
		bases = append(bases, rig.NewReceiver(t, echo(status)).URL)
	}
	var endpoints []openapi.Endpoint
	for _, base := range bases {
		settings := once(strings.Replace(base, "://", "://user:"+private+"Password@", 1) + "/hooks/" + private + "Path?key=" + private + "Query")
		settings.Headers, settings.CanAnswer, settings.CanDecide = &map[string]string{"X-Api-Key": private + "Header"}, new(true), new(true)
		endpoint := service.Subscribe(settings)
		rotated := rig.Must(service.Admin.RotateSecretWithResponse(t.Context(), endpoint.ID))(t).JSON200
		endpoints, secrets = append(endpoints, endpoint), append(secrets, endpoint.Secret[6:], rotated.Secret[6:])
	}

	service.Ask(openapi.NewQuestion{Question: "Go on?"})
	link := accepting.Await(openapi.TypeClarify, 1)[0].AnswerURL
	signIn := rig.Must(service.Admin.CreateSignInLinkWithResponse(t.Context(), openapi.NewSignInLink{}))(t).JSON201.URL
	secrets = append(secrets, path.Base(link), path.Base(signIn))
	call(http.MethodGet, link, "", "")
	call(http.MethodGet, signIn, "", "")
	for i, body := range []string{`{`, `{"choices":["no such"]}`, `{"text":"Yes"}`, `{"text":"No"}`} {
		shown[fmt.Sprint("answer ", i)] = call(http.MethodPost, link, "", body)
	}
	shown["a wrong method"] = call(http.MethodPut, link, "", "")
	shown["a mistyped link"] = call(http.MethodPost, link+"/x", service.AdminToken, "{}")
	shown["a wrong token"] = call(http.MethodGet, service.URL+"/v1/endpoints", private+"Token", "")
	shown["a wrong role"] = call(http.MethodGet, service.URL+"/v1/endpoints", service.AgentToken, "")
	for _, fields := range []string{
		`"url":"ftp://127.0.0.1/` + private + `"`,
		`"url":"` + accepting.URL + `/` + private + `%zz"`,
		`"url":"` + accepting.URL + `","secret":"whsec_` + private + `"`,
		`"url":"` + accepting.URL + `","headers":{"X-Api-Key":"` + private + `\n"}`,
		`"url":"` + accepting.URL + `","headers":{"X-Api-Key":"` + strings.Repeat(private, 1000) + `"}`,
		`"url":"` + accepting.URL + `","headers":"` + private + `"`,
	} {
		show(http.MethodPost, "/v1/endpoints", "{"+fields+"}")
	}
	show(http.MethodPost, "/v1/decisions", `{"type":"pre_verify","data":{"coding":true,"attempt":0,"final_response":"","changed_paths":[]}}`)
	for _, endpoint := range endpoints {
		show(http.MethodPost, "/v1/endpoints/"+endpoint.ID+"/test", "")
		now := rig.Must(service.Admin.GetEndpointWithResponse(t.Context(), endpoint.ID))(t).JSON200
		shown[endpoint.ID] = fmt.Sprint(now.Health.LastError, now.DisabledReason, now.Headers, now.Secret)
	}
	rig.Eventually(t, "the deliveries to end", func() bool {
		return len(rig.Must(service.Admin.ListDeliveriesWithResponse(t.Context(), &openapi.ListDeliveriesParams{Status: openapi.DeliveryPending}))(t).JSON200.Items) == 0
	})
	for _, route := range []string{"/v1/deliveries", "/v1/events", "/v1/questions", "/v1/tokens", "/metrics"} {
		show(http.MethodGet, route, "")
	}
	shown["askhook deliveries"] = service.Run("deliveries").OK()
	service.Stop()
	shown["the log"] = service.Log()

	for where, sign := range map[string]string{"GET /v1/deliveries ": "POST [hidden]", "GET /metrics ": "askhook_", "the log": bases[1]} {
		if !strings.Contains(shown[where], sign) {
			t.Errorf("%s lacks %q, so it proves nothing:\n%s", where, sign, shown[where])
		}
	}
	for where, text := range shown {
		for _, secret := range secrets {
			if at := strings.Index(text, secret); at >= 0 {
				t.Errorf("%.120s shows a secret: %.300s", where, text[max(0, at-150):])
			}
		}
	}
}
