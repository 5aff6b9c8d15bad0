<script setup lang="ts">
import { Download } from '@element-plus/icons-vue'
import { ElAlert, ElButton } from 'element-plus'
import { addressOf, api } from '../api/client'
import { useLoaded } from '../api/loading'
import CopyButton from '../components/CopyButton.vue'
import PageFrame from '../components/PageFrame.vue'
import WhenLoaded from '../components/WhenLoaded.vue'
import DataTable from '../consoles/DataTable.vue'
import PageSection from '../consoles/PageSection.vue'
import { dateTime } from '../wording/formats'
import { t } from './wording'

const evidence = useLoaded(() => api.get('/audit/evidence'))
</script>

<template>
  <PageFrame :title="t('verification')" :hint="t('verificationHint')">
    <WhenLoaded v-slot="{ value: { verification, checkpoint, public_key, restores } }" :loaded="evidence">
      <ElAlert
        v-if="verification"
        :type="verification.faults ? 'error' : 'success'"
        :title="t(verification.faults ? 'logDamaged' : 'logIntact', verification)"
        :description="t('verifiedAt', { ...verification, at: dateTime(verification.at) })"
        :closable="false"
        show-icon
      />
      <ElAlert v-else type="warning" :title="t('neverVerified')" :description="t('neverVerifiedHint')" :closable="false" show-icon />
      <PageSection class="card" :title="t('checkpoint')" :hint="t('checkpointHint')">
        <template #actions>
          <ElButton tag="a" :href="addressOf('/audit/evidence/checkpoint')" download="checkpoint.txt" :icon="Download">{{ t('download') }}</ElButton>
        </template>
        <template v-if="checkpoint">
          <div>{{ t('checkpointOf', { ...checkpoint, at: dateTime(checkpoint.at) }) }}</div>
          <code class="verbatim">{{ checkpoint.root }}</code>
        </template>
      </PageSection>
      <PageSection class="card" :title="t('publicKey')" :hint="t('publicKeyHint')">
        <div class="row"><code class="verbatim grow">{{ public_key }}</code> <CopyButton :text="public_key" /></div>
      </PageSection>
      <PageSection v-if="restores.length" :title="t('restores')" :hint="t('restoresHint')">
        <DataTable :label="t('restores')" :rows="restores" :columns="['at', 'size', 'proven_size', 'lost_size']" kind="restores" />
      </PageSection>
    </WhenLoaded>
  </PageFrame>
</template>
