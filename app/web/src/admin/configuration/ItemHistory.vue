<script setup lang="ts">
import { ElButton } from 'element-plus'
import { everything, request } from '../../api/client'
import { useAction, useLoaded } from '../../api/loading'
import type { Schema } from '../../api/types'
import { may } from '../../auth/session'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { fieldLabel } from '../../consoles/labels'
import { nameOf } from '../../consoles/names'
import PageSection from '../../consoles/PageSection.vue'
import { confirmed } from '../../report'
import { dateTime } from '../../wording/formats'
import { t } from '../wording'
import FieldChanges from './FieldChanges.vue'
import type { Item, Kind } from './kinds'

const { path, version } = defineProps<{ kind: Kind; path: string; version: number }>()
const emit = defineEmits<{ saved: [item: Item] }>()

const history = useLoaded(async () => {
  const revisions = await everything<Schema<'Revision'>>(`${path}/history`)
  return revisions.map((revision, index) => ({ ...revision, before: revisions[index - 1]?.value })).reverse()
})

const { run: rollBack } = useAction(async (earlier: number) => {
  if (!(await confirmed(t('confirmRollBack', { version: earlier }), t('rollBack')))) return
  emit('saved', await request<Item>('post', `${path}/roll-back`, { to_version: earlier, version }))
})
</script>

<template>
  <PageSection :title="t('history')">
    <WhenLoaded v-slot="{ value: revisions }" :loaded="history">
      <ol class="ruled">
        <li v-for="revision in revisions" :key="revision.version">
          <div class="row wrap">
            <strong>{{ t('versionNumber', revision) }}</strong>
            <span class="faint grow">{{ dateTime(revision.at) }} · {{ revision.actor_id ? nameOf(revision.actor_id) : 'Lobster' }}</span>
            <ElButton v-if="revision.value && revision.version < version && may(kind.writes)" size="small" @click="rollBack(revision.version)">
              {{ t('rollBack') }}
            </ElButton>
          </div>
          <FieldChanges v-if="revision.before && revision.value" :kind="kind.name" :before="revision.before" :after="revision.value" />
          <div v-for="name in revision.changed_secrets" :key="name" class="faint">{{ t('secretChanged', { name: fieldLabel(name, kind.name) }) }}</div>
        </li>
      </ol>
    </WhenLoaded>
  </PageSection>
</template>

<style scoped>
strong {
  font-size: 14px;
}
</style>
