<script setup lang="ts">
import { Download } from '@element-plus/icons-vue'
import { ElAlert, ElButton, ElCheckbox } from 'element-plus'
import { computed, ref } from 'vue'
import { addressOf, api } from '../api/client'
import { useLoaded } from '../api/loading'
import ErrorState from '../components/ErrorState.vue'
import FieldList from '../components/FieldList.vue'
import PageFrame from '../components/PageFrame.vue'
import TextDifference from '../components/TextDifference.vue'
import WhenLoaded from '../components/WhenLoaded.vue'
import DataTable from '../consoles/DataTable.vue'
import { shortId, valueLabel } from '../consoles/labels'
import PageSection from '../consoles/PageSection.vue'
import TranscriptView from '../transcript/TranscriptView.vue'
import { replayAt } from './addresses'
import { differingParts } from './differingParts'
import { indented, neighboursOf, sentText } from './requests'
import { t } from './wording'

const COLUMNS = ['started_at', 'model_id', 'purpose', 'status', 'input_tokens', 'cached_tokens', 'output_tokens', 'first_token_ms', 'duration_ms']

const { id } = defineProps<{ id: string }>()
const exact = ref(false)
const audited = useLoaded(() => api.get(`/audit/calls/${id}`))
const back = computed(() => audited.value && { to: replayAt(audited.value.call.thread_id, audited.value.call.version), label: t('replay') })
const neighbours = useLoaded(async () => audited.value && neighboursOf(audited.value.call))
const sent = useLoaded(async () => (audited.value?.request_check === 'matches' ? sentText(id) : ''))
const difference = useLoaded(async () => {
  const [previous, now] = [neighbours.value?.previous, sent.value]
  if (!neighbours.value || !now) return undefined
  return previous ? differingParts(indented(await sentText(previous)), indented(now)) : null
})
</script>

<template>
  <PageFrame :title="t('modelCall')" :back wide>
    <template v-if="audited.value" #actions>
      <ElButton v-if="neighbours.value?.previous" tag="a" :href="`#/audit/calls/${neighbours.value.previous}`">{{ t('previousCall') }}</ElButton>
      <ElButton v-if="neighbours.value?.next" tag="a" :href="`#/audit/calls/${neighbours.value.next}`">{{ t('nextCall') }}</ElButton>
    </template>
    <WhenLoaded v-slot="{ value }" :loaded="audited">
      <DataTable :label="t('modelCall')" :rows="[value.call]" :columns="COLUMNS" />
      <ElAlert
        :type="({ matches: 'success', damaged: 'error', erased: 'info' } as const)[value.request_check]"
        :title="t(`check.${value.request_check}`)"
        :description="value.request_digest ? `SHA-256 ${value.request_digest}` : ''"
        :closable="false"
        show-icon
      />
      <div v-if="value.request_check === 'matches'" class="beside">
        <PageSection :title="t('request')">
          <template #actions>
            <ElCheckbox v-model="exact" size="small" :label="t('asSent')" />
            <ElButton tag="a" size="small" :href="addressOf(`/audit/calls/${id}/request`)" :download="`request-${id}.json`" :icon="Download">{{ t('download') }}</ElButton>
          </template>
          <div class="card pane" role="region" :aria-label="t('request')" tabindex="0">
            <WhenLoaded v-slot="{ value: text }" :loaded="sent"><pre v-if="text" class="verbatim">{{ exact ? text : indented(text) }}</pre></WhenLoaded>
          </div>
        </PageSection>
        <PageSection :title="t('difference')">
          <div class="card pane" role="region" :aria-label="t('difference')" tabindex="0">
            <ErrorState v-if="neighbours.error" :error="neighbours.error" @retry="neighbours.reload" />
            <WhenLoaded v-else :loaded="difference">
              <p v-if="!difference.value" class="faint">{{ t('firstRequest') }}</p>
              <template v-else>
                <p class="faint">{{ t('linesSkipped', difference.value) }}</p>
                <TextDifference :before="difference.value.before" :after="difference.value.after" />
              </template>
            </WhenLoaded>
          </div>
        </PageSection>
      </div>
      <PageSection v-if="value.reply || value.error_message" :title="t('reply')">
        <ElAlert v-if="value.error_message" type="error" :title="value.error_message" :closable="false" />
        <TranscriptView v-if="value.reply" class="card" :messages="[value.reply]" />
      </PageSection>
      <PageSection :title="t('inForce')">
        <ul class="ruled">
          <li v-for="one in value.configuration.filter(({ value: fields }) => fields)" :key="one.id">
            <details>
              <summary>{{ valueLabel(one.kind, 'kind') }} · {{ one.value?.name ?? shortId(one.id) }} <span class="faint">{{ t('versionNumber', one) }}</span></summary>
              <FieldList :fields="one.value ?? {}" />
            </details>
          </li>
        </ul>
      </PageSection>
    </WhenLoaded>
  </PageFrame>
</template>

<style scoped>
.el-alert {
  margin-top: 14px;
  overflow-wrap: anywhere;
}
.beside {
  display: grid;
  grid-template-columns: repeat(auto-fit, minmax(min(400px, 100%), 1fr));
  gap: 0 20px;
}
.beside > * {
  margin-bottom: 0;
}
.pane {
  height: 60vh;
  overflow: auto;
}
.pane p {
  margin-top: 0;
}
</style>
