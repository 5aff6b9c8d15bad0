<script setup lang="ts">
import { ElButton } from 'element-plus'
import { api } from '../../api/client'
import { useAction, useLoaded } from '../../api/loading'
import TextDifference from '../../components/TextDifference.vue'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { confirmed } from '../../report'
import { dateTime } from '../../wording/formats'
import { t } from '../wording'
import type { OwnAgent } from './AgentForm.vue'

const { agent } = defineProps<{ agent: OwnAgent }>()
const emit = defineEmits<{ restored: [] }>()

const history = useLoaded(async () => {
  const revisions = await api.all(`/agents/${agent.id}/history`)
  const prompts = revisions.map(({ value }) => String(value?.system_prompt ?? ''))
  return revisions
    .map(({ version, at }, index) => ({ version, at, before: prompts[index - 1] ?? '', after: prompts[index] ?? '' }))
    .reverse()
})

const restore = useAction(async (version: number) => {
  if (!(await confirmed(t('confirmRestore', { version }), t('restore')))) return
  await api.post(`/agents/${agent.id}/roll-back`, { to_version: version, version: agent.version })
  emit('restored')
})
</script>

<template>
  <h2 class="section">{{ t('earlierVersions') }}</h2>
  <WhenLoaded v-slot="{ value: revisions }" :loaded="history">
    <ol class="ruled">
      <li v-for="{ version, at, before, after } in revisions" :key="version">
        <div class="row">
          <span class="grow">v{{ version }} · {{ dateTime(at) }}</span>
          <ElButton v-if="version !== agent.version" size="small" @click="restore.run(version)">{{
            t('restore')
          }}</ElButton>
        </div>
        <details v-if="before !== after">
          <summary class="faint">{{ t('instructionChanges') }}</summary>
          <TextDifference :before :after />
        </details>
      </li>
    </ol>
  </WhenLoaded>
</template>
