import { wording } from '../../wording/define'

/** `message.added.v1` is `message.added`. */
export const unversioned = (topic: string) => topic.replace(/\.v\d+$/, '')

export const topicLabel = (topic: string) => wording(`topic.${unversioned(topic)}`) ?? topic
