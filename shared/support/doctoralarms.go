package support

import (
	"context"
	"fmt"
	"strings"

	"hanbeon/shared/base/telemetry"
)

// checkAlarms passes if every alarm reaches somebody: through the topic of all alarms, or through both of the others.
func (s Support) checkAlarms(ctx context.Context) Check {
	if s.AlarmSubscribers == nil {
		return skipped("alarms", "ALARM_TOPIC_ARN is not set, so there are no alarms to receive")
	}
	confirmed, pending, counts := map[telemetry.Topic]int{}, map[telemetry.Topic]int{}, []string{}
	for _, topic := range []telemetry.Topic{telemetry.AllAlarms, telemetry.UrgentAlarms, telemetry.MorningAlarms} {
		var err error
		if confirmed[topic], pending[topic], err = s.AlarmSubscribers(ctx, topic); err != nil {
			return failing("alarms", string(topic)+" cannot be read: "+err.Error(),
				"If the topic or a permission is missing, deploy the template again. In a VPC, the subnets need a NAT gateway.")
		}
		counts = append(counts, fmt.Sprintf("%s %d confirmed, %d pending", topic, confirmed[topic], pending[topic]))
	}

	lacking, unheard := telemetry.AllAlarms, "alarms"
	switch urgent, morning := confirmed[telemetry.UrgentAlarms] > 0, confirmed[telemetry.MorningAlarms] > 0; {
	case confirmed[telemetry.AllAlarms] > 0 || urgent && morning:
		return healthy("alarms", "subscribers: "+strings.Join(counts, "; "))
	case urgent:
		lacking, unheard = telemetry.MorningAlarms, "the alarms that can wait"
	case morning || pending[telemetry.UrgentAlarms] > 0:
		lacking, unheard = telemetry.UrgentAlarms, "the urgent alarms"
	}
	subscribe := "aws sns subscribe --topic-arn ARN --protocol email --notification-endpoint ADDRESS, with the ARN in the " + string(lacking) + "Arn output"
	if pending[lacking] > 0 {
		return failing("alarms", fmt.Sprintf("no subscription to %s is confirmed, so %s reach nobody", lacking, unheard),
			"Open the link in the e-mail from AWS Notifications, which may be in spam. To have it sent again, run "+subscribe+".")
	}
	parameter := strings.TrimSuffix(string(lacking), "Topic") + "Email"
	return failing("alarms", fmt.Sprintf("%s has no subscriber, so %s reach nobody", lacking, unheard),
		"Deploy with the "+parameter+" parameter. If that is set already, run "+subscribe+". Then open the link in the e-mail from AWS Notifications.")
}
