// Package metrics counts what one node does, for Prometheus. No label holds
// more than an id or the name of a route.
package metrics

import (
	"context"
	"strconv"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/common/expfmt"

	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

// Metrics is one node's registry.
type Metrics struct {
	store     *store.Store
	registry  *prometheus.Registry
	events    prometheus.Counter
	requests  *prometheus.CounterVec
	attempts  *prometheus.CounterVec
	durations prometheus.Histogram
}

// New returns a registry whose gauges are read from s.
func New(s *store.Store) *Metrics {
	m := &Metrics{
		store:    s,
		registry: prometheus.NewRegistry(),
		events: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "askhook_events_total", Help: "Events that this node stored.",
		}),
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "askhook_http_requests_total", Help: "Requests that this node served.",
		}, []string{"route", "status"}),
		attempts: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "askhook_attempts_total", Help: "Attempts that this node made.",
		}, []string{"endpoint_id", "outcome"}),
		durations: prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: "askhook_attempt_duration_seconds", Help: "How long attempts took.",
			Buckets: []float64{.001, .005, .025, .1, .25, 1, 5, 15, 60},
		}),
	}
	m.registry.MustRegister(m.events, m.requests, m.attempts, m.durations,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Published counts stored events.
func (m *Metrics) Published(events int) { m.events.Add(float64(events)) }

// Served counts a request to a route's pattern.
func (m *Metrics) Served(route string, status int) {
	m.requests.WithLabelValues(route, strconv.Itoa(status)).Inc()
}

// Attempted counts an attempt.
func (m *Metrics) Attempted(endpointID string, a webhook.Attempt) {
	outcome := "failure"
	if a.OK() {
		outcome = "success"
	}
	m.attempts.WithLabelValues(endpointID, outcome).Inc()
	m.durations.Observe(a.Duration.Seconds())
}

// Forget drops the counts of a removed endpoint.
func (m *Metrics) Forget(endpointID string) {
	m.attempts.DeletePartialMatch(prometheus.Labels{"endpoint_id": endpointID})
}

// Text returns every metric in the Prometheus text format. While the database
// is down, it leaves out the gauges that are read from there.
func (m *Metrics) Text(ctx context.Context) (string, error) {
	gauges := prometheus.NewRegistry()
	up := gauge(gauges, "askhook_database_up", "1 if the database answers.").WithLabelValues()
	if m.readGauges(ctx, gauges) == nil {
		up.Set(1)
	}
	families, err := prometheus.Gatherers{gauges, m.registry}.Gather()
	var text strings.Builder
	for i := 0; i < len(families) && err == nil; i++ {
		_, err = expfmt.MetricFamilyToText(&text, families[i])
	}
	return text.String(), err
}

func (m *Metrics) readGauges(ctx context.Context, into *prometheus.Registry) error {
	revision, err := m.store.Revision(ctx)
	if err != nil {
		return err
	}
	gauge(into, "askhook_questions_pending", "Questions that wait for an answer.").WithLabelValues().Set(float64(revision.PendingQuestions))

	backlogs := gauge(into, "askhook_deliveries_pending", "Deliveries that wait.", "endpoint_id")
	working := gauge(into, "askhook_endpoint_up", "0 if the endpoint is disabled or being probed.", "endpoint_id")
	endpoints, err := m.store.Endpoints(ctx)
	for _, e := range endpoints.All {
		backlog, err := m.store.Backlog(ctx, e.ID)
		if err != nil {
			return err
		}
		backlogs.WithLabelValues(e.ID).Set(float64(backlog))
		if up := working.WithLabelValues(e.ID); e.Enabled && !e.Health.Probing() {
			up.Set(1)
		}
	}
	return err
}

func gauge(in *prometheus.Registry, name, help string, labels ...string) *prometheus.GaugeVec {
	g := prometheus.NewGaugeVec(prometheus.GaugeOpts{Name: name, Help: help}, labels)
	in.MustRegister(g)
	return g
}
